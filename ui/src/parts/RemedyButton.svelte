<!-- The one button that goes with a failure. -->
<script lang="ts">
  import { api } from "../lib/api";
  import { place, type Question } from "../lib/place.svelte";
  import type { Trouble } from "../lib/types";

  interface Props {
    failure: Trouble;
    retry: () => void;
    replace?: () => void;
    primary?: boolean;
  }
  let { failure, retry, replace, primary = false }: Props = $props();

  let unshown = $state(false);
  const ask = (question: Question) => () => (place.question = question);

  const [label, onclick] = $derived.by((): [string, () => void] => {
    const { remedy, file } = failure;
    if (remedy === "showFile" && file && !unshown) {
      return ["Show the file", () => api.showFile(file).catch(() => (unshown = true))];
    }
    if (remedy === "replace" && replace) return ["Replace it", replace];
    if (place.page === "app") {
      if (remedy === "token") return ["Enter access token", ask("token")];
      if (remedy === "address") return ["Change address", ask("address")];
      if (remedy === "certificate") return ["Review certificate", ask("certificate")];
      if (remedy === "advanced" && place.tab !== "Advanced") {
        return ["Open Advanced", () => place.open(place.app, "Advanced")];
      }
    }
    return ["Try again", retry];
  });
</script>

<button type="button" class={{ primary }} {onclick}>{label}</button>
