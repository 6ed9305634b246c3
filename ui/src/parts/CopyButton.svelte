<script lang="ts">
  import Icon from "./Icon.svelte";

  let { text, what, primary = false }: { text: string; what: string; primary?: boolean } = $props();

  let result: "Copied" | "Could not copy" | null = $state(null);

  async function onclick(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      result = "Copied";
    } catch {
      result = "Could not copy";
    }
    setTimeout(() => (result = null), 2500);
  }
</script>

<button type="button" class={primary ? "primary" : "plain"} aria-live="polite" {onclick}>
  <Icon name={result === "Copied" ? "check" : "copy"} size={14} />
  {result ?? "Copy"} <span class="unseen">{what}</span>
</button>
