// A model that follows a script. It answers each request with one tool call or one text, and keeps what it was sent.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as bodyOf } from "node:stream/consumers";

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const texts = (parts) => (typeof parts === "string" ? [parts] : parts.flatMap((part) => part.text ?? []));

/** Every text in a JSON value. */
function strings(value) {
  if (typeof value === "string") return [value];
  return typeof value === "object" ? Object.values(value ?? {}).flatMap(strings) : [];
}

/** Each maker's API: where it is, what the user has said in a request, and a reply as server-sent events. */
const APIS = [
  {
    path: /\/v1\/messages(\?|$)/,
    prompts: (request) => request.messages.filter(({ role }) => role === "user").flatMap(({ content }) => texts(content)),
    reply({ text, name, input }, id) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const [block, delta] = name
        ? [{ type: "tool_use", id, name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(input) }]
        : [{ type: "text", text: "" }, { type: "text_delta", text }];
      return [
        event("message_start", { message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage } }),
        event("content_block_start", { index: 0, content_block: block }),
        event("content_block_delta", { index: 0, delta }),
        event("content_block_stop", { index: 0 }),
        event("message_delta", { delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage }),
        event("message_stop"),
      ];
    },
  },
  {
    path: /\/v1\/responses$/,
    prompts: (request) => request.input.filter(({ role, type }) => role === "user" || type === "agent_message").flatMap(({ content }) => strings(content)),
    reply({ text, name, namespace, input }, id) {
      const call = typeof input === "string" ? { type: "custom_tool_call", input } : { type: "function_call", arguments: JSON.stringify(input) };
      const item = name ? { ...call, call_id: id, name, namespace } : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
      return [
        event("response.created", { response: { id } }),
        event("response.output_item.done", { item }),
        event("response.completed", { response: { id, status: "completed", output: [item], usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } }),
      ];
    },
  },
  {
    path: /:streamGenerateContent/,
    prompts: (request) => request.contents.filter(({ role }) => role === "user").flatMap(({ parts }) => texts(parts)),
    reply({ text, name, input }) {
      const content = { role: "model", parts: [name ? { functionCall: { name, args: input } } : { text }] };
      return [`data: ${JSON.stringify({ candidates: [{ content, finishReason: "STOP" }] })}\n\n`];
    },
  },
];

/** The prompt that makes an agent or a sub-agent follow the script of that name. */
export const prompt = (name) => `Follow script <${name}>.`;

/**
 * Serves `scripts`, which are async generators by name. Each gets the first request, yields replies, and gets the
 * next request for each. A request is `{ all, added }`: its whole text, and the part that the one before lacked.
 * `finish` throws if a script failed or was cut short.
 */
export async function serve(scripts) {
  const [running, ended, failures] = [new Map(), new Set(), []];
  let calls = 0;

  async function step(name, request) {
    const all = strings(request);
    const before = [...(running.get(name)?.all ?? [])];
    const added = all.filter((text) => !before.includes(text) || !before.splice(before.indexOf(text), 1));
    const heard = { all: all.join("\n"), added: added.join("\n") };
    const script = running.get(name)?.script ?? scripts[name](heard);
    running.set(name, { script, all });
    if (ended.has(name)) throw new Error(`${name} had stopped, and was sent: ${heard.added}`);
    const { value, done } = await script.next(heard);
    if (done) ended.add(name);
    return value;
  }

  const server = createServer(async (incoming, response) => {
    const [api, body] = [APIS.find(({ path }) => path.test(incoming.url)), await bodyOf(incoming)];
    if (!api || !body) return response.writeHead(404).end();
    const request = JSON.parse(body);
    const name = [...api.prompts(request).join().matchAll(/Follow script <(\w+)>/g)].at(-1)?.[1];
    const reply = name && (await step(name, request).catch((failure) => void failures.push(failure)));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(api.reply(reply ?? { text: "Done." }, `call_${++calls}`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    finish(output) {
      server.close().closeAllConnections();
      if (failures.length > 0) throw failures[0];
      const open = Object.keys(scripts).filter((name) => !ended.has(name));
      if (open.length > 0) throw new Error(`the client ended before the script ${open} did:\n${output}`);
    },
  };
}
