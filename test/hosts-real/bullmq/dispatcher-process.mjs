import { Dispatcher } from "taskfit/bullmq";

const { queue, ...options } = JSON.parse(process.argv[2]);
const dispatcher = new Dispatcher(queue, options);
dispatcher.on("leading", () => console.log(`leading since ${Date.now()}`));
dispatcher.on("error", ({ message }) => console.log(`error: ${message}`));
