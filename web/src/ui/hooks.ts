import { type ChangeEvent, useState } from "react";
import { useSearchParams } from "wouter";

type Typed = ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>;

/** A form's text fields. `field(name)` gives an input its value and handler. */
export function useFields<T extends Record<string, string>>(initial: T) {
  const [values, setValues] = useState(initial);
  const field = (name: keyof T) => ({
    value: values[name],
    onChange: ({ target: { value } }: Typed) => setValues((earlier) => ({ ...earlier, [name]: value })),
  });
  return { values, field, setValues };
}

/** State kept in the address, so that it survives a reload and can be shared. */
export function useAddress() {
  const [params, setParams] = useSearchParams();
  const changed = (changes: Record<string, string | undefined>): URLSearchParams => {
    const next = new URLSearchParams(params);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    return next;
  };
  return {
    get: (name: string): string | undefined => params.get(name) ?? undefined,
    set: (changes: Record<string, string | undefined>, replace = true): void =>
      setParams(changed(changes), { replace }),
    search: (changes: Record<string, string | undefined>): string => `?${changed(changes)}`,
  };
}
