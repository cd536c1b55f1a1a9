// Game clocks, holders and pacers as JavaScript has them: milliseconds, errors and memory. conformance.test.mjs has
// their arithmetic.
import assert from "node:assert/strict";
import test from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { eventually, importPackage, importWithCore } from "./support.mjs";

const api = await importWithCore();
const { GameClock, GameError, Holder, Pacer, tickAt, tickPhase, tickTime } = api;

const ID = "fedcba9876543211";
const [PAUSED, TENTH] = [{ numerator: 0, denominator: 1 }, { numerator: 1, denominator: 10 }];
const TICKS = { ticks: 60, seconds: 1 };
const newClock = (start) => GameClock.create({ id: ID, shardTime: 1000, ...start });
const refusal = (code) => (error) => error instanceof GameError && error instanceof RangeError && error.code === code;

function newHolder(clock = newClock()) {
  const holder = new Holder();
  holder.hear(clock.encode());
  return holder;
}

test("before the module is loaded, the error says what to do", async () => {
  const fresh = await importPackage();
  assert.throws(() => new fresh.Holder(), /first await connect\(\), createClient\(\) or load\(\)/);
  (await fresh.createClient()).close();
  assert.equal(new fresh.Holder().clock, undefined);
});

test("a number is milliseconds, and a bigint is nanoseconds", () => {
  const clock = newClock();
  clock.change(2000, 3000, TENTH);
  assert.deepEqual([clock.at(4000.5), clock.at(4_000_500_000n)], [2100.05, 2_100_050_000n]);
  assert.deepEqual([clock.when(2100), clock.when(2_100_000_000n)], [4000, 4_000_000_000n]);
  assert.deepEqual([tickAt(1025, TICKS), tickAt(1_025_000_000n, TICKS), tickPhase(1025, TICKS)], [61, 61n, 0.5]);
  assert.deepEqual([tickTime(63, TICKS), tickTime(63n, TICKS)], [1050, 1_050_000_000n]);
  const pacer = new Pacer("snapshots");
  assert.ok(pacer.sample(3950, 4000, 4000));
  assert.equal(pacer.gameTime(clock, 4000), clock.at(pacer.time(4000)));
  assert.equal(pacer.time(4000), Number(pacer.time(4_000_000_000n)) / 1e6);
});

test("in milliseconds too, a tick begins within that tick, however old the shard is", () => {
  for (const first of [0, 6e8, 2e10, 5e11]) {
    for (let tick = first; tick < first + 3000; ++tick) assert.equal(tickAt(tickTime(tick, TICKS), TICKS), tick);
  }
});

test("no time in gives no time out, so that a frame before the first reply does not throw", () => {
  const [clock, holder, pacer] = [newClock({ rate: PAUSED }), new Holder(), new Pacer("inputs")];
  const answers = [clock.at(NaN), clock.when(NaN), clock.when(1), holder.read(2000), newHolder().read(NaN)];
  answers.push(pacer.time(NaN), pacer.gameTime(holder.clock, 2000), tickAt(NaN, TICKS), tickTime(NaN, TICKS));
  assert.deepEqual(answers, Array(answers.length).fill(NaN));
  assert.deepEqual([clock.when(1n), holder.read(1n), pacer.gameTime(undefined, 1n)], [undefined, undefined, undefined]);
  assert.equal(pacer.sample(1, NaN, NaN), false);
});

test("a holder that hears of a pause late holds, and its clock follows what it hears", () => {
  const clock = newClock();
  const [before, holder] = [clock.encode(), newHolder(clock)];
  const view = holder.clock;
  assert.equal(holder.read(5000), 4000);
  clock.change(3000, 4000, PAUSED);
  clock.change(3000, 6000, { numerator: 1, denominator: 1 });
  assert.deepEqual([holder.hear(clock.encode()), holder.hear(before)], [true, false]);
  assert.deepEqual([holder.read(6500), holder.holding, view.at(6500)], [4000, true, 3500]);
  assert.deepEqual([holder.read(7500), holder.holding], [4500, false]);
  assert.deepEqual([view.id, view.revision, view.change], [ID, clock.revision, undefined]);
});

test("bytes may be any buffer or view, and text may be as it was pasted", () => {
  const bytes = newClock().encode();
  const { buffer } = Uint8Array.of(9, ...bytes, 9);
  const foreign = runInNewContext(`Uint8Array.of(${bytes}).buffer`);
  for (const form of [bytes.buffer, new DataView(buffer, 1, bytes.length), Buffer.from(bytes), foreign]) {
    assert.equal(GameClock.decode(form).id, ID);
  }
  assert.deepEqual(api.parseStamp(`\ufeff${" ".repeat(1000)}${ID.toUpperCase()}:5\r\n`), { id: ID, ns: 5n });
});

test("damaged bytes are refused with the cause, and change nothing", () => {
  const [bytes, holder] = [newClock().encode(), newHolder()];
  const padded = Buffer.concat([bytes, Buffer.alloc(10_000_000)]);
  for (const damaged of [new Uint8Array(), bytes.subarray(1), bytes.map((byte, at) => byte ^ (at === 40)), padded]) {
    assert.throws(() => GameClock.decode(damaged), refusal("damaged"));
    assert.throws(() => holder.hear(damaged), /^GameError: shardclock: the bytes are damaged/);
    assert.throws(() => api.decodeStamp(damaged), refusal("damaged"));
  }
  assert.throws(() => api.parseStamp(`${ID}:${"0".repeat(1000)}1`), refusal("damaged"));
  assert.throws(() => holder.hear(newClock({ id: "1".repeat(16) }).encode()), refusal("other_clock"));
  assert.equal(holder.read(3000), 2000);
});

test("a bad argument throws the usual error, and never wraps around", () => {
  const [clock, holder, pacer] = [newClock(), newHolder(), new Pacer("inputs")];
  const onTime = [
    (time) => newClock({ shardTime: time }),
    (time) => clock.at(time),
    (time) => clock.when(time),
    (time) => clock.rateAt(time),
    (time) => clock.change(1000, time, TENTH),
    (time) => holder.read(time),
    (time) => pacer.sample(time, 1, 1),
    (time) => pacer.time(time),
    (time) => pacer.gameTime(clock, time),
    (time) => pacer.setPenalty(time),
    (time) => tickAt(time, TICKS),
    (time) => tickPhase(time, TICKS),
    (tick) => tickTime(tick, TICKS),
  ];
  for (const call of onTime) {
    for (const time of ["2000", null, undefined, new Date()]) assert.throws(() => call(time), TypeError, `${call}`);
    for (const time of [2n ** 64n + 2n ** 31n, Infinity, -1e19]) assert.throws(() => call(time), RangeError, `${call}`);
  }
  for (const term of [-1, 0.5, NaN, 2 ** 32 + 1]) {
    assert.throws(() => clock.change(1000, 2000, { numerator: term, denominator: 1 }), /numerator must be a whole/);
    assert.throws(() => tickAt(1, { ticks: 60, seconds: term }), /seconds must be a whole/);
  }
  assert.throws(() => clock.change(1000, 2000, 0.1), /^TypeError: .*numerator must be a number/);
  for (const call of [tickAt, tickPhase, tickTime]) assert.throws(() => call(1, { ticks: 0, seconds: 1 }), /tick rate/);
  assert.throws(() => tickTime(1.5, TICKS), /^RangeError: .*a tick must be a whole number/);
  assert.throws(() => clock.at(999), refusal("unknown_time"));
  assert.throws(() => newClock({ id: "7" }), /16 hexadecimal digits/);
  assert.throws(() => holder.hear([1, 2]), /^TypeError: .*bytes must be/);
  assert.throws(() => new Pacer("frames"), /one of inputs, snapshots/);
  assert.throws(() => pacer.gameTime(holder, 1), /^TypeError: .*a holder's `clock`/);
  assert.throws(() => api.encodeStamp({ id: ID, ns: 5 }), /^TypeError: .*must be a bigint/);
  assert.deepEqual([clock.at(3000), holder.read(3000), pacer.time(3000)], [2000, 2000, 3100]);
});

test("each call on a closed object throws, even when its memory has a new owner", () => {
  const [clock, holder, pacer] = [newClock(), newHolder(), new Pacer("inputs")];
  const [view, bytes] = [holder.clock, clock.encode()];
  for (const object of [clock, holder, pacer, clock, holder, pacer]) object.close();
  const heirs = [newClock(), newHolder(), new Pacer("inputs")];

  const argumentsOf = { change: [1, 2, TENTH], hear: [bytes], gameTime: [heirs[0], 1] };
  for (const object of [clock, holder, pacer, view]) {
    const classes = [object, object === clock ? view : object].map(Object.getPrototypeOf);
    const names = classes.flatMap(Object.getOwnPropertyNames).filter((name) => !/^(constructor|close)$/.test(name));
    assert.ok(names.length >= 4);
    for (const name of names) assert.throws(() => object[name](...(argumentsOf[name] ?? [1, 1, 1])), /is closed/, name);
  }
  assert.throws(() => heirs[2].gameTime(view, 1), /the holder is closed/);
  assert.equal(heirs[1].read(3000), 2000);
});

test("nothing leaks, whether an object is closed, refused or just dropped", async () => {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const { core, ...fresh } = await importWithCore();
  const bytes = newClock().encode();
  const makers = {
    clock: () => fresh.GameClock.decode(bytes),
    holder: () => new fresh.Holder(),
    pacer: () => new fresh.Pacer("inputs"),
    client: () => fresh.createClient({ resolution: 1 }),
  };
  const size = core.memory.buffer.byteLength;
  for (let i = 0; i < size / bytes.length; ++i) {
    for (const make of Object.values(makers)) (await make()).close();
    assert.throws(() => fresh.GameClock.decode(bytes.subarray(1)));
    await assert.rejects(fresh.createClient({ resolution: 1, session: "none" }));
  }
  assert.equal(core.memory.buffer.byteLength, size);

  // The allocator gives out an address again only if it was freed.
  const addressOf = (object) => object.handle.get();
  for (const make of Object.values(makers)) {
    const dropped = new Set();
    await eventually(async () => {
      collectGarbage();
      return dropped.size === dropped.add(addressOf(await make())).size;
    });
  }
});

test("objects stay apart while the module's memory grows", () => {
  const size = api.core.memory.buffer.byteLength;
  const clocks = [];
  while (api.core.memory.buffer.byteLength === size) clocks.push(newClock({ gameTime: clocks.length }));
  clocks.forEach((clock, i) => assert.equal(clock.at(1000), i));
});
