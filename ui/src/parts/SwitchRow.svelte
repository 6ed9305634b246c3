<script lang="ts">
  import Switch from "./Switch.svelte";

  interface Props {
    title: string;
    note: string;
    on: boolean;
    change: (on: boolean) => Promise<boolean>;
  }
  let { title, note, on, change }: Props = $props();
  const id = $props.id();
</script>

<div class="row">
  <div class="grow">
    <label class="name" for={id}>{title}</label>
    <p class="note" id="{id}-note">{note}</p>
  </div>
  <Switch {id} {on} {change} />
</div>
