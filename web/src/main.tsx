import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./ui/styles.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { queries } from "./api/client";
import { App } from "./shell/App";
import { styleNonce, theme, variables } from "./ui/theme";

// The scroll lock behind dialogs looks for the nonce under this name.
Object.assign(globalThis, { __webpack_nonce__: styleNonce });

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <MantineProvider
      theme={theme}
      cssVariablesResolver={variables}
      defaultColorScheme="auto"
      getStyleNonce={() => styleNonce}
    >
      <QueryClientProvider client={queries}>
        <Notifications position="bottom-right" limit={3} />
        <App />
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
);
