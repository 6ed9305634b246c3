<!-- Ends a long list, and asks for more rows as it scrolls into view. Only rows near the screen are ever built. -->
<script lang="ts">
  let { left, more }: { left: number; more: () => void } = $props();

  function whenNear(element: HTMLElement): () => void {
    const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && more(), {
      root: element.closest("main"),
      rootMargin: "600px",
    });
    observer.observe(element);
    return () => observer.disconnect();
  }
</script>

{#if left > 0}
  <button class="plain" onclick={more} {@attach whenNear}>Show more ({left.toLocaleString("en")} left)</button>
{/if}
