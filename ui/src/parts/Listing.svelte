<script lang="ts">
  let { text, label }: { text: string; label: string } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
<pre role="group" aria-label={label} tabindex="0">{text}</pre>
