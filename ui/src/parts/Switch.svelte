<!-- Moves at once, and moves back if the change could not be saved. -->
<script lang="ts">
  interface Props {
    on: boolean;
    /** Resolves to whether the change was saved. */
    change: (on: boolean) => Promise<boolean>;
    id: string;
  }
  let { on, change, id }: Props = $props();

  let shown = $derived(on);

  async function onchange(event: { currentTarget: HTMLInputElement }): Promise<void> {
    shown = event.currentTarget.checked;
    if (!(await change(shown))) shown = on;
  }
</script>

<input {id} type="checkbox" role="switch" checked={shown} aria-describedby="{id}-note" {onchange} />
