// The WebAssembly module, which every client shares. bridge.cpp defines its functions.

type Pointer = number;

export interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  sharedAddress(): Pointer;
  create(servers: number, filter: number, ppm: number, resolution: number, burst: number, interval: number): Pointer;
  destroy(client: Pointer): void;
  pollAt(client: Pointer, now: number): number;
  nextPoll(client: Pointer): number;
  receiveAt(client: Pointer, size: number, arrived: number): Pointer;
  timeAt(client: Pointer, now: number): number;
  readAt(client: Pointer, now: number): void;
  readServer(client: Pointer, server: number): Pointer;
  tickTime(ticks: number, seconds: number, tick: number): number;
  hintAt(client: Pointer, time: number, ticks: number, seconds: number, now: number): number;
  setSession(client: Pointer): number;
  resync(client: Pointer): void;
  stateName(state: number): Pointer;
  stepCauseName(cause: number): Pointer;
}

/** What differs between browsers and Node. */
export interface Platform {
  loadWasm(): Promise<BufferSource>;
  randomBytes(count: number): Uint8Array;
  WebSocket: typeof WebSocket;
}

const SHARED_BYTES = 256;
let loading: Promise<Core> | undefined;

export class Core {
  /** Two views of the memory through which packets, text and results cross. */
  bytes!: Uint8Array;
  numbers!: Float64Array;

  private constructor(readonly exports: Exports, readonly platform: Platform) {
    exports._initialize();
    this.renewViews();
  }

  /** Loads it once, or again after a failure. */
  static load(platform: Platform): Promise<Core> {
    return (loading ??= Core.instantiate(platform).catch((error) => {
      loading = undefined;
      throw error;
    }));
  }

  private static async instantiate(platform: Platform): Promise<Core> {
    const module = await WebAssembly.compile(await platform.loadWasm());
    // The C++ library imports system calls that only its fatal errors reach.
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const { module: group, name } of WebAssembly.Module.imports(module)) {
      (imports[group] ??= {})[name] = () => {
        if (name !== "emscripten_notify_memory_growth") throw new Error(`shardclock: the core called ${name}`);
        core.renewViews();
      };
    }
    const { exports } = await WebAssembly.instantiate(module, imports);
    const core: Core = new Core(exports as unknown as Exports, platform);
    return core;
  }

  /** One of the core's constant strings. */
  text<Name extends string>(at: Pointer): Name {
    const memory = new Uint8Array(this.exports.memory.buffer, at);
    return new TextDecoder().decode(memory.subarray(0, memory.indexOf(0))) as Name;
  }

  private renewViews(): void {
    const { memory, sharedAddress } = this.exports;
    this.bytes = new Uint8Array(memory.buffer, sharedAddress(), SHARED_BYTES);
    this.numbers = new Float64Array(memory.buffer, sharedAddress(), SHARED_BYTES / 8);
  }
}
