<!-- A failure: its sentence, the next step, and one button. -->
<script lang="ts">
  import type { Trouble } from "../lib/types";
  import Icon from "./Icon.svelte";
  import RemedyButton from "./RemedyButton.svelte";

  interface Props {
    failure: Trouble | null;
    retry: () => void;
    replace?: () => void;
  }
  let { failure, retry, replace }: Props = $props();
</script>

{#if failure}
  <div class="notice" role="alert">
    <Icon name="attention" size={18} />
    <div class="grow selectable">
      <p class="name">{failure.sentence}</p>
      <p class="note">{failure.nextStep}</p>
    </div>
    <RemedyButton {failure} {retry} {replace} />
  </div>
{/if}

<style>
  .notice {
    display: flex;
    align-items: center;
    gap: 12px;
    padding: 10px 14px;
    border: 1px solid var(--warn-line);
    border-radius: 10px;
    background: var(--warn-wash);
  }
</style>
