/** The inputs that connecting and editing share. */
export const STRING = {
  label: "Connection string",
  description: "As your provider gives it, such as postgresql://user:password@host:5432/database",
  type: "password",
  autoComplete: "new-password",
  required: true,
};

export const DESCRIPTION = {
  label: "What does the business do?",
  description: "Optional. It helps Askgate draft the right questions, and agents see it.",
  rows: 2,
};

export const CERTIFICATE = {
  label: "CA certificate",
  description: "Only if the server's certificate comes from a private authority, as on RDS and Supabase.",
  placeholder: "-----BEGIN CERTIFICATE-----",
  rows: 2,
  spellCheck: false,
};

export const timeZones = (current: string): string[] => [
  ...new Set([current, "UTC", ...Intl.supportedValuesOf("timeZone")]),
];
