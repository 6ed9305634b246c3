<script lang="ts">
  import type { App, Failure } from "../lib/types";
  import Notice from "../parts/Notice.svelte";

  let { app }: { app: App } = $props();

  const BYPASSED: Failure = {
    sentence: "Direct mode is on, so Claude Code goes around everything on this page.",
    nextStep: "Turn Direct mode off for it to apply.",
    remedy: "advanced",
    file: null,
  };
</script>

<Notice failure={app.clients.some((client) => client.target.direct) ? BYPASSED : null} retry={() => {}} />
