import { mount } from "svelte";
import App from "./App.svelte";
import { api } from "./lib/api";
import "./styles/base.css";
import "./styles/controls.css";

// A web page's menu (Back, Reload) has no place in a utility, but cut, copy and paste do.
addEventListener("contextmenu", (event) => {
  if (!(event.target instanceof HTMLInputElement) && getSelection()?.isCollapsed) event.preventDefault();
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey && event.key === "w") void api.close();
});

mount(App, { target: document.body });
