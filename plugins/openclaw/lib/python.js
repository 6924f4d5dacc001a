// Running the Python package. Settings go in the environment, since other users can read a command line.

import { spawn } from "node:child_process";
import { homedir } from "node:os";

import { home } from "./inbox.js";
import { warnOnce } from "./notices.js";

const START_WAIT_MS = 3000;
const CANNOT_WRITE = 73;

export function start(api, job, options) {
  const env = {
    ...process.env,
    AGENTSCORE_HOME: home(api),
    AGENTSCORE_OPENCLAW_SETTINGS: JSON.stringify(api.pluginConfig ?? {}),
  };
  // -P: no file in the working folder can stand in for a module.
  return spawn(python(api), ["-P", "-m", "agentscore_openclaw", job], { env, cwd: homedir(), windowsHide: true, ...options });
}

export function cannotRun(api) {
  return (
    `\`${python(api)} -m agentscore_openclaw\` can't be run, so runs wait unscored. The scoring is done by ` +
    "AgentScore's Python packages, which need Python 3.11 or later and don't come with the plugin. In a clone of " +
    "AgentScore, run `pip install ./packages/* ./plugins/openclaw`, and then `agentscore openclaw install`. " +
    "If they are installed, `agentscore openclaw doctor` names the cause."
  );
}

/** The job outlives this process. Its first sign of life is awaited, so that a failure is logged before `--local` exits. */
export function startDetached(api, job) {
  return new Promise((done) => {
    const child = start(api, job, { detached: true, stdio: ["ignore", "pipe", "ignore"] });
    const letGo = () => {
      clearTimeout(timer);
      child.stdout?.destroy();
      done();
    };
    const ended = (failure) => {
      if (failure === CANNOT_WRITE) warnOnce(api, `it can't write in ${home(api)}, so runs wait unscored.`);
      else if (failure) warnOnce(api, cannotRun(api));
      letGo();
    };
    const timer = setTimeout(letGo, START_WAIT_MS);
    child.stdout?.once("data", letGo);
    child.once("error", ended).once("exit", ended).unref();
  });
}

/** One question and its answer, both JSON. An answer with `error` is thrown. */
export function ask(api, job, question, { signal, timeout }) {
  return new Promise((resolve, reject) => {
    const child = start(api, job, { signal, timeout, stdio: ["pipe", "pipe", "ignore"] });
    const chunks = [];
    child.once("error", (error) => reject(error.name === "AbortError" ? error : new Error(cannotRun(api))));
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify(question));
    child.once("close", (_code, killed) => {
      try {
        const answer = JSON.parse(Buffer.concat(chunks));
        if (answer.error) reject(new Error(answer.error));
        else resolve(answer);
      } catch {
        reject(new Error(killed ? `AgentScore was stopped by ${killed} before it answered.` : cannotRun(api)));
      }
    });
  });
}

function python(api) {
  return api.pluginConfig?.python || "python3";
}
