// Keeps the results that were used last, since clustering fits many mixtures of much the same kind.
export class Recent<Value> {
  private readonly values = new Map<string, Value>();

  constructor(
    private readonly capacity: number,
    private readonly isWorthKeeping: (value: Value) => boolean = () => true,
  ) {}

  /**
   * Only results are kept, so that one caller's abort is never another's failure.
   * @param key JSON.
   */
  async get(key: unknown, make: () => Promise<Value>): Promise<Value> {
    const text = JSON.stringify(key);
    const value = this.values.get(text) ?? (await make());
    if (!this.isWorthKeeping(value)) return value;
    this.values.delete(text);
    this.values.set(text, value);
    const [oldest] = this.values.keys();
    if (this.values.size > this.capacity) this.values.delete(oldest);
    return value;
  }
}
