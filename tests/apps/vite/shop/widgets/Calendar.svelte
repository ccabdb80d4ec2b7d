<script>
  import Month from "./Month.svelte";
</script>

{#each ["March", "April"] as name}
  <Month {name} />
{/each}
