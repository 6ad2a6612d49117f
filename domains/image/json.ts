// Pipelines and schedules as text. JSON alone would give one text for 0 and -0, and one for all
// numbers that are not finite.

const isLost = (value: unknown): boolean =>
  typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0));

export const toText = (data: unknown): string =>
  JSON.stringify(data, (_, value: unknown) =>
    isLost(value) ? { number: value === 0 ? '-0' : String(value) } : value,
  );

export const fromText = (text: string): unknown =>
  JSON.parse(text, (_, value: { number?: string } | null) =>
    value?.number === undefined ? value : Number(value.number),
  );
