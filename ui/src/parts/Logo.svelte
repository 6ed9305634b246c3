<script lang="ts">
  import icon from "../../../icons/icon.svg";

  let { size }: { size: number } = $props();
  // The drawing has a clear margin, as app icons do.
  const whole = $derived(size * (1024 / 880));
</script>

<img src={icon} alt="" width={whole} height={whole} style:margin="{(size - whole) / 2}px" draggable="false" />
