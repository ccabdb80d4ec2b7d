<script setup lang="ts">
type Reason = string;

function fold() {
  const reason: Reason = "the panel is stuck";
  throw new Error(reason);
}
</script>

<template>
  <section><button type="button" @click="fold">Fold</button><slot /></section>
</template>
