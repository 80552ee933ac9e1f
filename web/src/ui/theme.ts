import { type CSSVariablesResolver, createTheme } from "@mantine/core";

/** The Content-Security-Policy lets a style element in only with this value, which is new for each page load. */
export const styleNonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";

const font = 'Inter, ui-sans-serif, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
const heading = (fontSize: string) => ({ fontSize, lineHeight: "1.3" });

export const theme = createTheme({
  fontFamily: font,
  headings: {
    fontFamily: font,
    fontWeight: "600",
    sizes: { h1: heading("1.375rem"), h2: heading("1rem"), h3: heading("0.875rem") },
  },
  fontSizes: { md: "0.875rem", sm: "0.875rem", xs: "0.78rem" },
  primaryColor: "brand",
  primaryShade: 6,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    brand: [
      "#eef2ff",
      "#e0e7ff",
      "#c7d2fe",
      "#a5b4fc",
      "#a5b4fc",
      "#6366f1",
      "#4f46e5",
      "#4338ca",
      "#3730a3",
      "#312e81",
    ],
    red: ["#fef2f2", "#fee2e2", "#fecaca", "#fca5a5", "#fca5a5", "#ef4444", "#c81e1e", "#b91c1c", "#991b1b", "#7f1d1d"],
    dark: [
      "#e7e8ec",
      "#c2c4cc",
      "#a0a3ae",
      "#80838f",
      "#33353e",
      "#282a32",
      "#1f2027",
      "#191a20",
      "#141519",
      "#0f1013",
    ],
  },
  components: {
    InputWrapper: { defaultProps: { withAsterisk: false } },
    Modal: { defaultProps: { centered: true, closeButtonProps: { "aria-label": "Close" } } },
    Table: { defaultProps: { verticalSpacing: "xs", horizontalSpacing: "md" } },
  },
});

// The library's own dimmed and placeholder greys are too faint for WCAG AA.
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5f6370",
    "--mantine-color-placeholder": "#71747f",
    "--mantine-color-text": "#1b1d24",
  },
  dark: { "--mantine-color-dimmed": "#a0a3ae", "--mantine-color-placeholder": "#8b8e99" },
});
