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
  receiveBetween(client: Pointer, size: number, earliest: number, latest: number): Pointer;
  timeNow(client: Pointer, now: number): number;
  timeAt(client: Pointer, local: number): number;
  readingField(index: number): Pointer;
  serverField(index: number): Pointer;
  readAt(client: Pointer, now: number): void;
  readServer(client: Pointer, server: number): Pointer;
  tickTime(ticks: number, seconds: number, tick: number): number;
  hintAt(client: Pointer, time: number, ticks: number, seconds: number, now: number): number;
  setSession(client: Pointer): number;
  resync(client: Pointer): void;
  startBurst(client: Pointer): void;
  mayHaveSlept(client: Pointer, length: number): void;
  replaceServers(client: Pointer, count: number): number;
  inputStamp(client: Pointer, now: number): number;
  sawServerTime(client: Pointer, time: number): void;
  stateName(state: number): Pointer;
  stepCauseName(cause: number): Pointer;
}

/** What differs between browsers and Node. */
export interface Platform {
  loadWasm(): Promise<BufferSource>;
  randomBytes(count: number): Uint8Array;
  WebSocket: typeof WebSocket;
}

const READING_FIELDS = [
  "time", "earliest", "latest", "utc", "tick", "tickPhase", "ticks", "seconds", "rtt", "driftPpm", "lastStep", "steps",
  "stepCause", "state", "hinted", "serversDisagree", "badClockRate", "sessionExpired", "timelineHigh", "timelineLow",
] as const;
const SERVER_FIELDS = ["sent", "accepted", "rtt", "distance"] as const;

/** Where in `numbers` each field is. */
type Layout<Name extends string> = Readonly<Record<Name, number>>;

const SHARED_BYTES = 256;
let loading: Promise<Core> | undefined;

export class Core {
  /** Two views of the memory through which packets, text and results cross. */
  bytes!: Uint8Array;
  numbers!: Float64Array;
  readonly readingLayout: Layout<(typeof READING_FIELDS)[number]>;
  readonly serverLayout: Layout<(typeof SERVER_FIELDS)[number]>;

  private constructor(readonly exports: Exports, readonly platform: Platform) {
    exports._initialize();
    this.renewViews();
    this.readingLayout = this.layout(READING_FIELDS, exports.readingField);
    this.serverLayout = this.layout(SERVER_FIELDS, exports.serverField);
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

  private layout<Name extends string>(wanted: readonly Name[], nameAt: (index: number) => Pointer): Layout<Name> {
    const names: string[] = [];
    while (nameAt(names.length) !== 0) names.push(this.text(nameAt(names.length)));
    const missing = wanted.find((name) => !names.includes(name));
    if (missing !== undefined) throw new Error(`shardclock: core.wasm has no ${missing}; it is from another version`);
    return Object.fromEntries(wanted.map((name) => [name, names.indexOf(name)])) as Layout<Name>;
  }

  private renewViews(): void {
    const { memory, sharedAddress } = this.exports;
    this.bytes = new Uint8Array(memory.buffer, sharedAddress(), SHARED_BYTES);
    this.numbers = new Float64Array(memory.buffer, sharedAddress(), SHARED_BYTES / 8);
  }
}
