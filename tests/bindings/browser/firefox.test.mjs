// The page and the package in Firefox: directly, behind nginx with TLS, and under Vite. They share one start of it.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";

import { assertShowsGameClock, textOf } from "./demo_page.mjs";
import { Firefox } from "./firefox.mjs";
import { MANUAL_PORT, sample } from "./manual.mjs";
import { newFolder, newProject, root, Server, startProgram, withCleanup } from "./support.mjs";

const TLS_PORT = 8443;
const run = promisify(execFile);

// With the manual's `location` block, and a certificate made for the occasion, whose file it returns.
async function startNginx(t) {
  const cwd = newFolder();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout key.pem -out certificate.pem";
  const names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", `${request} ${names}`.split(" "), { cwd, stdio: "pipe" });
  const temporaries = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(cwd, "nginx.conf"),
    `daemon off; master_process off; user root; pid nginx.pid; error_log stderr notice; events {}
     http {
       access_log off; ${temporaries.join(" ")}
       server {
         listen 127.0.0.1:${TLS_PORT} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
         ${sample("TLS", "nginx")}
       }
     }`,
  );
  const flags = ["-e", "stderr", "-p", cwd, "-c", "nginx.conf"];
  await startProgram(t, join(root, "build/peers/usr/sbin/nginx"), flags, /event method/);
  return join(cwd, "certificate.pem");
}

await withCleanup(async (scope) => {
  const browser = await Firefox.start(scope);
  const server = await Server.startOn(scope, MANUAL_PORT, "--demo-clocks");

  async function openSynced(t, url) {
    const tab = await browser.open(t, url);
    await tab.until(`${textOf("state")} === "synced"`);
    for (let round = 0; round < 5; ++round) await server.assertBoundHolds(() => tab.evaluate("clock.read()"));
    return tab;
  }

  await test("the page syncs and draws in Firefox, whose clock is coarse", async (t) => {
    const tab = await openSynced(t, server.page);
    assert.ok((await tab.evaluate("clock.resolution")) >= 1);
    const picture = "document.getElementById('orbits').toDataURL()";
    await tab.until(`${picture} !== "${await tab.evaluate(picture)}"`);
  });

  await test("the page, its game clocks and Node work through nginx with TLS, as the manual sets it up", async (t) => {
    const env = { ...process.env, NODE_EXTRA_CA_CERTS: await startNginx(t) };
    await assertShowsGameClock(await openSynced(t, `https://127.0.0.1:${TLS_PORT}/clock/`), server);

    const program = join(newProject(), "main.mjs");
    const source = sample("Your first program", "js").replace(server.url, `wss://127.0.0.1:${TLS_PORT}/clock/`);
    assert.match(source, /wss:/);
    writeFileSync(program, source);
    assert.match((await run(process.execPath, [program], { env })).stdout, /^tick \d+ at/);
  });

  await test("the manual's page works under `vite dev`, and as `vite build` bundles it", async (t) => {
    const cwd = newProject();
    const vite = join(root, "build/js/tools/node_modules/.bin/vite");
    const options = { cwd, env: { ...process.env, NO_COLOR: "1" } };
    writeFileSync(join(cwd, "index.html"), sample("In a web page", "html"));
    async function assertTicks(command) {
      const address = /Local: +(\S+)\n/;
      const { log } = await startProgram(t, vite, [command, "--host", "127.0.0.1"], address, options);
      const tab = await browser.open(t, log.match(address)[1]);
      const before = server.now().tick;
      await tab.until(`Number(${textOf("tick")}) > ${before}`);
      assert.ok(Number(await tab.evaluate(textOf("tick"))) < server.now().tick + 3600);
    }

    await assertTicks("dev");
    assert.ok(existsSync(join(cwd, "node_modules/.vite/deps/shardclock.js")), "Vite moved the package from its folder");
    await run(vite, ["build"], options);
    await assertTicks("preview");
  });
});
