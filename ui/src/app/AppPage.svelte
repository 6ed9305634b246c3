<script lang="ts">
  import { catchFocus } from "../lib/focus";
  import { place, TABS } from "../lib/place.svelte";
  import type { App } from "../lib/types";
  import Activity from "./Activity.svelte";
  import AddressDialog from "./AddressDialog.svelte";
  import Advanced from "./Advanced.svelte";
  import CertificateDialog from "./CertificateDialog.svelte";
  import Overview from "./Overview.svelte";
  import Permissions from "./Permissions.svelte";
  import TestDialog from "./TestDialog.svelte";
  import TokenDialog from "./TokenDialog.svelte";

  let { app }: { app: App } = $props();

  const PANELS = { Overview, Permissions, Activity, Advanced };
  const DIALOGS = { token: TokenDialog, address: AddressDialog, certificate: CertificateDialog, test: TestDialog };
  const Panel = $derived(PANELS[place.tab]);
  const Question = $derived(place.question && DIALOGS[place.question]);

  function onkeydown(event: KeyboardEvent): void {
    const at = TABS.indexOf(place.tab);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % TABS.length, Home: 0, End: -1 }[event.key];
    const tab = to === undefined ? undefined : TABS.at(to);
    if (!tab) return;
    event.preventDefault();
    place.tab = tab;
    document.getElementById(`tab-${tab}`)?.focus();
  }
</script>

<div class="page">
  <header>
    <h1 class="clip" tabindex="-1" {@attach catchFocus}>{app.title}</h1>
    <div role="tablist" aria-label="Sections">
      {#each TABS as tab (tab)}
        <button
          id="tab-{tab}"
          role="tab"
          aria-selected={place.tab === tab}
          aria-controls="panel"
          tabindex={place.tab === tab ? 0 : -1}
          onclick={() => (place.tab = tab)}
          {onkeydown}>{tab}</button
        >
      {/each}
    </div>
  </header>
  <div id="panel" role="tabpanel" aria-labelledby="tab-{place.tab}"><Panel {app} /></div>
</div>
{#if Question}<Question {app} close={() => (place.question = null)} />{/if}

<style>
  .page, #panel {
    display: flex;
    flex-direction: column;
    gap: 20px;
  }
  [role="tablist"] {
    display: flex;
    gap: 24px;
    margin-top: 6px;
    border-bottom: 1px solid var(--line);
  }
  button {
    margin-bottom: -1px;
    padding: 8px 0;
    border: 0;
    border-bottom: 2px solid transparent;
    border-radius: 0;
    background: none;
    box-shadow: none;
    color: var(--quiet);
    font-size: 14px;
  }
  button:hover, button[aria-selected="true"] {
    background: none;
    color: var(--text);
  }
  button[aria-selected="true"] {
    border-color: var(--accent);
  }
</style>
