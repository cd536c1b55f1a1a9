/** core.wasm in base64. The build writes the module. */
export const CORE_BASE64: string;
