<!-- A switch, and the number that goes with it while it is on. -->
<script lang="ts">
  import { Task } from "../lib/task.svelte";
  import Notice from "../parts/Notice.svelte";
  import Switch from "../parts/Switch.svelte";

  interface Props {
    title: string;
    note: string;
    unit: string;
    usual: number;
    value: number | null;
    save: (value: number | null) => Promise<void>;
  }
  let { title, note, unit, usual, value, save }: Props = $props();

  const LARGEST = 100_000;
  const id = $props.id();
  const task = new Task();
  const kept = $derived(value);
  let typed = $derived(String(kept ?? ""));
  const valid = $derived(kept === null || (/^\s*\d+\s*$/.test(typed) && +typed >= 1 && +typed <= LARGEST) || +typed === kept);

  function onchange(): void {
    if (valid) void task.run(() => save(+typed));
  }
</script>

<div>
  <div class="row">
    <div class="grow">
      <label class="name" for={id}>{title}</label>
      <p class={["note", { bad: !valid }]} id="{id}-note" aria-live="polite">
        {valid ? note : `Enter a whole number from 1 to ${LARGEST.toLocaleString("en")}.`}
      </p>
    </div>
    {#if kept !== null}
      <label class="line amount">
        <input type="text" inputmode="numeric" aria-invalid={!valid} aria-describedby="{id}-note" {onchange} bind:value={typed} />
        <span class="note">{unit}</span>
      </label>
    {/if}
    <Switch {id} on={kept !== null} change={(on) => task.run(() => save(on ? usual : null))} />
  </div>
  {#if task.failure}<div class="cell"><Notice failure={task.failure} retry={task.retry} /></div>{/if}
</div>

<style>
  .row {
    padding-block: 9px;
  }
  .amount {
    width: 180px;
  }
  .amount input {
    flex: none;
    width: 62px;
    text-align: right;
  }
</style>
