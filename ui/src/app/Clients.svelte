<!-- Claude Code, Claude Desktop and the other programs that can use the app. -->
<script lang="ts">
  import { api } from "../lib/api";
  import { Task } from "../lib/task.svelte";
  import type { App } from "../lib/types";
  import Notice from "../parts/Notice.svelte";
  import ClientRow from "./ClientRow.svelte";

  let { app }: { app: App } = $props();

  const task = new Task();
  let extension = $state<string | null>(null);
  const saveExtension = () => task.start(async () => (extension = await api.saveExtension(app.name)));
</script>

<section class="stack" aria-labelledby="clients">
  <h2 id="clients">Use it with</h2>
  <ul class="card">
    {#each app.clients as client, index (`${client.target.client} ${index}`)}
      <ClientRow {app} {client} />
    {/each}
    <li class="row">
      <div class="grow">
        <p class="name">Claude Desktop extension</p>
        <p class="note selectable" role="status">
          {extension ?? "One file that you open to install in Claude Desktop"}
        </p>
      </div>
      <button aria-disabled={task.busy} onclick={saveExtension}>Save extension…</button>
    </li>
  </ul>
  <Notice failure={task.failure} retry={task.retry} />
</section>

<style>
  .row {
    padding-block: 9px;
  }
</style>
