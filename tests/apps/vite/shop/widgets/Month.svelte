<script>
  const { name } = $props();
</script>

<p>
  <button type="button">Sow in {name}</button>
</p>
