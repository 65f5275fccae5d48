"""An agent on the official A2A SDK. Arguments: a port on loopback, and JSONRPC or HTTP+JSON."""

import asyncio
import sys

import uvicorn
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, Message
from starlette.applications import Starlette


class Travel(AgentExecutor):
    cancelled: int = 0

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        text = context.get_user_input()
        task = TaskUpdater(event_queue, context.task_id, context.context_id)

        def say(words: str) -> Message:
            return task.new_agent_message([new_text_part(words)])

        if context.current_task:
            await asyncio.sleep(0.3)  # Meanwhile the task still shows its question.
            await task.add_artifact([new_text_part("Booked "), new_text_part(text), new_data_part({"seat": "12A"})])
            await task.complete(say("Done."))
        elif text in ("context", "cancelled"):
            answer = context.context_id if text == "context" else str(self.cancelled)
            await event_queue.enqueue_event(new_text_message(answer, context_id=context.context_id))
        else:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
            if text == "book":
                await task.requires_input(say("Where to?"))
            elif text == "wait":
                await task.start_work(say("Searching."))
                await asyncio.sleep(600)
            else:
                await task.failed(say("No seats."))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        self.cancelled += 1
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


def main(port: int, binding: str) -> None:
    card = AgentCard(
        name="Travel", description="Books trips.", version="1", capabilities=AgentCapabilities(),
        default_input_modes=["text/plain"], default_output_modes=["text/plain"],
        skills=[AgentSkill(id="flights", name="Flights", description="Finds seats.", tags=["travel"])],
        supported_interfaces=[AgentInterface(url=f"http://127.0.0.1:{port}/a2a", protocol_binding=binding, protocol_version="1.0")],
    )
    handler = DefaultRequestHandler(agent_executor=Travel(), task_store=InMemoryTaskStore(), agent_card=card)
    routes = create_jsonrpc_routes(handler, "/a2a") if binding == "JSONRPC" else create_rest_routes(handler, path_prefix="/a2a")
    uvicorn.run(Starlette(routes=create_agent_card_routes(card) + routes), host="127.0.0.1", port=port, log_level="warning")


main(int(sys.argv[1]), sys.argv[2])
