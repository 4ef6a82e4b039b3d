/** DeepSeek's rule of thumb: 0.3 token per English character and 0.6 per Chinese one, which has three bytes. */
export function roughTokens(text: string): number {
  return 0.15 * (text.length + Buffer.byteLength(text))
}
