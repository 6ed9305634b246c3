<!-- In direct mode Claude Code's calls never pass through the bridge. -->
<script lang="ts">
  import type { App, Trouble } from "../lib/types";
  import Notice from "../parts/Notice.svelte";

  let { app, consequence }: { app: App; consequence: string } = $props();

  const bypassed: Trouble = $derived({
    sentence: `Direct mode is on, so ${consequence}.`,
    nextStep: `Claude Code talks to ${app.title} without Footbridge. Turn Direct mode off, then restart Claude Code.`,
    remedy: "advanced",
    file: null,
  });
</script>

<Notice failure={app.clients.some((client) => client.target.direct) ? bypassed : null} retry={() => {}} />
