<!-- Stands for an app or a client: an icon, or else the first letter of its name. -->
<script lang="ts">
  import Icon, { type IconName } from "./Icon.svelte";

  let { title = "", icon, size = 36 }: { title?: string; icon?: IconName; size?: number } = $props();
  const letter = $derived(title.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase() ?? "?");
</script>

<span style:--size="{size}px" aria-hidden="true">
  {#if icon}<Icon name={icon} size={size * 0.54} />{:else}{letter}{/if}
</span>

<style>
  span {
    display: grid;
    flex: none;
    place-items: center;
    width: var(--size);
    height: var(--size);
    border-radius: 23%;
    background: var(--accent-wash);
    color: var(--accent);
    font-size: calc(var(--size) * 0.46);
    font-weight: 650;
    line-height: 1;
  }
</style>
