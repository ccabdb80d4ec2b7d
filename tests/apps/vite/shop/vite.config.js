import { svelte } from "@sveltejs/vite-plugin-svelte";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";

export default {
  plugins: [react(), vue(), svelte({ configFile: false })],
  // Finding one of these late would reload the page.
  optimizeDeps: { include: ["react-dom/client", "react-router", "vue"] },
};
