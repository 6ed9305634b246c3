<script lang="ts">
  import { api } from "../lib/api";
  import { place } from "../lib/place.svelte";
  import { Task } from "../lib/task.svelte";
  import type { App } from "../lib/types";
  import { count, list } from "../lib/words";
  import RemedyButton from "../parts/RemedyButton.svelte";
  import Clients from "./Clients.svelte";
  import Details from "./Details.svelte";
  import Picture from "./Picture.svelte";

  let { app }: { app: App } = $props();

  const task = new Task();
  const recheck = () => task.start(() => api.act(app.name, { do: "recheck" }));

  const sentence = $derived.by(() => {
    if (app.failure) return app.failure.sentence;
    if (app.status === "checking") return `Checking ${app.title}…`;
    const offer = app.toolCount === null ? "" : ` and offers ${count(app.toolCount, "tool")}`;
    return `${app.title}${app.version ? ` ${app.version}` : ""} is running${offer}.`;
  });

  const nextStep = $derived.by(() => {
    if (app.failure) return app.failure.nextStep;
    if (app.status === "checking") return "This takes a moment.";
    const faulty = [...new Set(app.clients.filter((client) => client.faulty).map((client) => client.title))];
    if (faulty.length > 0) return `The set-up of ${list(faulty)} needs repair: see below.`;
    if (app.usedBy.length > 0) return `${list(app.usedBy)} ${app.usedBy.length > 1 ? "are" : "is"} using it right now.`;
    const connected = app.clients.find((client) => client.state === "connected");
    if (connected) return `Open ${connected.title}, or restart it, and ask: “What can you do in ${app.title}?”`;
    if (app.clients.some((client) => client.state !== "notSetUp")) return "Claude's set-up needs attention: see below.";
    return "One step is left: connect Claude below.";
  });
</script>

<section class="card" aria-label="Status">
  <Picture {app} />
  <div class={["row verdict", { alarmed: app.status === "attention" }]}>
    <div class="grow selectable" role="status">
      <p class="name">{sentence}</p>
      <p class="note">{nextStep}</p>
    </div>
    {#if app.failure}
      <RemedyButton failure={app.failure} retry={recheck} primary={app.status === "attention"} />
    {:else}
      <button onclick={() => (place.question = "test")}>Test connection</button>
    {/if}
  </div>
</section>
<Clients {app} />
<Details {app} />

<style>
  .verdict {
    padding-block: 13px;
    border-radius: 0 0 9px 9px;
  }
  .alarmed {
    background: var(--warn-wash);
  }
</style>
