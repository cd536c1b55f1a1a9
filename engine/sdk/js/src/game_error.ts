import { loadedCore } from "./core.js";
import type { GameErrorCode } from "./types.js";

/** The core has refused a value of a game clock or a stamp, and nothing has changed. */
export class GameError extends RangeError {
  override readonly name = "GameError";

  constructor(readonly code: GameErrorCode, cause: string) {
    super(`shardclock: ${cause}`);
  }
}

/** Takes a shardclock_game_error, and returns whether it is none. Throws unless it is none or the expected one. */
export function succeeded(error: number, expected?: GameErrorCode): boolean {
  const core = loadedCore();
  const code = core.gameErrors[error];
  if (code === "ok" || code === expected) return code === "ok";
  throw new GameError(code, core.name(core.exports.shardclock_game_error_text(error)));
}
