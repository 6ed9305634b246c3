<script lang="ts">
  import { untrack } from "svelte";
  import { api } from "../lib/api";
  import { Task } from "../lib/task.svelte";
  import type { App, Tool } from "../lib/types";
  import { count, matches } from "../lib/words";
  import More from "../parts/More.svelte";
  import Notice from "../parts/Notice.svelte";
  import Switch from "../parts/Switch.svelte";

  let { app }: { app: App } = $props();

  const PAGE = 40;
  const KINDS = { reads: "Only looks", changes: "May change", deletes: "May delete" };

  let tools = $state.raw<Tool[] | null>(null);
  let search = $state("");
  let limit = $state(PAGE);
  const reading = new Task();
  const saving = new Task();

  const revision = $derived(app.toolsRevision);
  $effect(() => {
    const mine = revision;
    untrack(() =>
      reading.run(async () => {
        const read = await api.tools(app.name);
        if (mine === revision) tools = read;
      }),
    );
  });

  const matching = $derived(tools?.filter((tool) => matches(search, [tool.name, tool.description])) ?? []);
  const allowed = $derived(tools?.filter((tool) => tool.allowed).length ?? 0);
</script>

<section class="stack" aria-labelledby="tools">
  <div class="line">
    <h2 id="tools">Tools</h2>
    <p class="note" role="status">{#if tools?.length}{allowed.toLocaleString("en")} of {count(tools.length, "tool")} allowed{/if}</p>
    {#if app.rules.exceptions > 0}
      <button class="plain" onclick={() => saving.start(() => api.act(app.name, { do: "resetTools" }))}>
        Undo my {app.rules.exceptions === 1 ? "change" : count(app.rules.exceptions, "change")}
      </button>
    {/if}
    {#if tools?.length}
      <input type="search" aria-label="Search tools" placeholder="Search tools" oninput={() => (limit = PAGE)} bind:value={search} />
    {/if}
  </div>
  <Notice failure={reading.failure} retry={reading.retry} />
  <Notice failure={saving.failure} retry={saving.retry} />
  {#if matching.length > 0}
    <ul class="card">
      {#each matching.slice(0, limit) as tool, index (tool.name)}
        <li class="row">
          <div class="grow">
            <label class="name clip" for="tool-{index}">{tool.name}</label>
            <p class="note description" id="tool-{index}-note" title={tool.description}>{tool.description}</p>
          </div>
          <span class={["note kind", { bad: tool.kind === "deletes" }]}>
            {KINDS[tool.kind]}{#if tool.exception}<span class="note">Set by you</span>{/if}
          </span>
          <Switch
            id="tool-{index}"
            on={tool.allowed}
            change={(allowed) => saving.run(() => api.act(app.name, { do: "tool", tool: tool.name, allowed }))}
          />
        </li>
      {/each}
    </ul>
    {#key limit}<More left={matching.length - limit} more={() => (limit += PAGE)} />{/key}
  {:else if tools}
    <p class="card blank quiet">
      {tools.length > 0 ? "No tool matches your search." : `The tools appear here once Footbridge has reached ${app.title}.`}
    </p>
  {/if}
</section>

<style>
  input[type="search"] {
    flex: 0 1 200px;
  }
  h2 {
    flex: none;
  }
  [role="status"] {
    flex: 1 0 auto;
  }
  .row {
    padding-block: 8px;
  }
  .description {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  .kind {
    flex: none;
    text-align: right;
  }
</style>
