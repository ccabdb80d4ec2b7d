import { createApp, reactive, watchEffect } from "vue";

createApp({
  setup() {
    const form = reactive({
      variety: "Kale",
      notes: "",
      packets: 1,
      size: "s",
      gift: false,
      delivery: "collect",
    });
    watchEffect(() => report("form", form));
    return { form, submit: () => report("submitted", form) };
  },
  template: `
    <form @submit.prevent="submit" style="display: grid; gap: 12px">
      <label>Variety <input v-model="form.variety"></label>
      <label>Notes <textarea v-model.lazy="form.notes"></textarea></label>
      <label>Packets <input type="number" v-model.number="form.packets"></label>
      <label>Size
        <select v-model="form.size"><option value="s">Small</option><option value="l">Large</option></select>
      </label>
      <label><input type="checkbox" v-model="form.gift"> Gift</label>
      <label><input type="radio" value="collect" v-model="form.delivery"> Collect</label>
      <label><input type="radio" value="post" v-model="form.delivery"> Post</label>
      <button>Order</button>
    </form>`,
}).mount("#root");
