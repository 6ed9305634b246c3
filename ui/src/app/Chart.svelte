<!-- Calls over time, across the shortest span that holds them all. -->
<script lang="ts">
  import type { CallRow } from "../lib/types";
  import { count, moment } from "../lib/words";

  let { calls, now }: { calls: CallRow[]; now: number } = $props();

  const MINUTE = 60_000;
  const HOUR = 60 * MINUTE;
  const LONGEST = { words: "30 days", bars: 30, each: 24 * HOUR };
  const SPANS = [
    { words: "hour", bars: 60, each: MINUTE },
    { words: "24 hours", bars: 48, each: HOUR / 2 },
    { words: "7 days", bars: 42, each: 4 * HOUR },
  ];

  const oldest = $derived(calls.reduce((time, call) => Math.min(time, call.time), now));
  const span = $derived(SPANS.find(({ bars, each }) => now - oldest < bars * each) ?? LONGEST);
  const bars = $derived.by(() => {
    const bars = Array.from({ length: span.bars }, () => ({ all: 0, bad: 0 }));
    for (const call of calls) {
      const bar = bars[span.bars - 1 - Math.floor(Math.max(0, now - call.time) / span.each)];
      if (!bar) continue;
      bar.all += 1;
      if (call.outcome !== "done") bar.bad += 1;
    }
    return bars;
  });
  const tallest = $derived(Math.max(4, ...bars.map((bar) => bar.all)));
  const total = (part: "all" | "bad") => bars.reduce((sum, bar) => sum + bar[part], 0);
</script>

<figure class="card cell">
  <figcaption class="line">
    <span class="name grow">{count(total("all"), "call")} in the last {span.words}</span>
    {#if total("bad") > 0}<i class="failed key"></i><span class="note">{total("bad")} did not succeed</span>{/if}
  </figcaption>
  <div aria-hidden="true">
    <div class="bars">
      {#each bars as bar, index (index)}
        <div class="bar" title={bar.all > 0 ? count(bar.all, "call") : undefined}>
          {#if bar.bad > 0}<i class="failed" style:height="{(100 * bar.bad) / tallest}%"></i>{/if}
          {#if bar.all > bar.bad}<i style:height="{(100 * (bar.all - bar.bad)) / tallest}%"></i>{/if}
        </div>
      {/each}
    </div>
    <div class="line note"><span class="grow">{moment(now - span.bars * span.each, now)}</span>Now</div>
  </div>
</figure>

<style>
  .bars {
    display: flex;
    gap: 2px;
    height: 64px;
    margin: 8px 0 4px;
    border-bottom: 1px solid var(--edge);
  }
  .bar {
    display: flex;
    flex: 1;
    flex-direction: column;
    justify-content: flex-end;
  }
  i {
    min-height: 2px;
    background: var(--accent);
  }
  i:first-child {
    border-radius: 2px 2px 0 0;
  }
  .failed {
    background: repeating-linear-gradient(135deg, var(--warn) 0 2px, var(--warn-line) 2px 4px);
  }
  .key {
    width: 10px;
    height: 10px;
  }
  .line.note {
    display: flex;
    font-size: 12px;
  }
</style>
