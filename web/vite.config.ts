import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 700 },
  // `npm run dev` works against a running `askgate demo`.
  server: { proxy: { "/v1": "http://127.0.0.1:8080", "/mcp": "http://127.0.0.1:8080" } },
});
