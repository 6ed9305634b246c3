<script lang="ts">
  import { api } from "../lib/api";
  import { Task } from "../lib/task.svelte";
  import type { App, ClientLine } from "../lib/types";
  import Icon from "../parts/Icon.svelte";
  import Notice from "../parts/Notice.svelte";
  import ClientDialog from "./ClientDialog.svelte";

  let { app, client }: { app: App; client: ClientLine } = $props();

  const task = new Task();
  let choosing = $state(false);
  let justConnected = $state(false);

  const VERBS = { notSetUp: "Connect", connected: "Disconnect", needsRepair: "Repair", blocked: null };
  const verb = $derived(VERBS[client.state]);
  const failure = $derived(task.failure ?? client.failure);
  const urged = $derived(
    client.state === "needsRepair" || (client === app.clients[0] && app.clients.every((each) => each.state === "notSetUp")),
  );

  // A failure is about the state it was met in.
  const summary = $derived(client.summary);
  $effect(() => {
    void summary;
    task.failure = null;
  });

  function connect(force: boolean): void {
    task.start(async () => {
      await api.act(app.name, { do: "connect", target: client.target, force });
      justConnected = true;
    });
  }

  function onclick(): void {
    if (client.state === "connected") task.start(() => api.act(app.name, { do: "disconnect", target: client.target }));
    else connect(false);
  }
</script>

<li>
  <div class="row">
    <div class="grow">
      <p class="name">{client.title}</p>
      <p class="note line" role="status">
        {#if client.state === "connected"}<Icon name="ready" size={14} />{/if}
        {#if client.state === "needsRepair"}<Icon name="attention" size={14} />{/if}
        {client.summary}{justConnected && client.state === "connected" ? `. ${client.afterwards}` : ""}
      </p>
    </div>
    {#if verb}
      <button class="plain" aria-label="Options for {client.title}" onclick={() => (choosing = true)}>Options…</button>
      <button class={["verb", { primary: urged && !failure && app.status !== "attention" }]} aria-label="{verb} {client.title}" aria-disabled={task.busy} {onclick}>
        {verb}
      </button>
    {/if}
  </div>
  {#if failure}
    <div class="cell">
      <Notice {failure} retry={onclick} replace={() => connect(true)} />
    </div>
  {/if}
  {#if choosing}<ClientDialog {app} {client} connected={() => (justConnected = true)} close={() => (choosing = false)} />{/if}
</li>

<style>
  .row {
    gap: 8px;
    padding-block: 9px;
  }
  .line {
    display: flex;
    align-items: flex-start;
    gap: 5px;
  }
  .line > :global(svg) {
    margin-top: 2px;
  }
  .verb {
    min-width: 98px;
  }
  .cell {
    padding-top: 0;
  }
</style>
