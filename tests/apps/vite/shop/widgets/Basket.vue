<script setup>
import Panel from "./Panel.vue";
</script>

<template>
  <Panel><button type="button">Empty the basket</button></Panel>
</template>
