import { mount } from "svelte";
import { createApp } from "vue";
import Basket from "./Basket.vue";
import Calendar from "./Calendar.svelte";

createApp(Basket).mount("#vue");
mount(Calendar, { target: document.querySelector("#svelte") });
