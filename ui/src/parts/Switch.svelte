<!-- Moves at once, and moves back if the change did not take. -->
<script lang="ts">
  interface Props {
    on: boolean;
    /** Resolves to whether the change was saved. */
    change: (on: boolean) => Promise<boolean>;
    id: string;
  }
  let { on, change, id }: Props = $props();

  const READ_BACK = 3000;
  let shown = $derived(on);
  let settling: ReturnType<typeof setTimeout> | undefined;

  async function onchange(event: { currentTarget: HTMLInputElement }): Promise<void> {
    shown = event.currentTarget.checked;
    clearTimeout(settling);
    const saved = await change(shown);
    clearTimeout(settling);
    settling = setTimeout(() => (shown = on), saved ? READ_BACK : 0);
  }
</script>

<input {id} type="checkbox" role="switch" checked={shown} aria-describedby="{id}-note" {onchange} />
