"""The tools in the real harness, and over MCP."""

import base64
import io
import json

from PIL import Image

from tests.desktop.acting import clicked, refusal, settles
from tests.support import mcp
from tests.support.model import use

ACTIONS = ("screenshot", "click", "move", "drag", "type", "key", "scroll", "windows", "window", "launch")
TOOLS = {f"computer_{action}" for action in ACTIONS}


def picture(data):
    return Image.open(io.BytesIO(base64.b64decode(data)))


def test_a_screenshot_reaches_the_model_in_the_pixels_that_it_clicks_in(start_display, harness, tmp_path):
    display = start_display("1920x1080")
    target = display.open("Target", 1300, 700)

    def seen(model):
        [block] = [block for block in model.results[0].blocks if block["type"] == "image"]
        return picture(block["source"]["data"])

    def click_what_is_seen(model):
        width, height = seen(model).size
        return use("computer_click", x=width * 3 // 4, y=height * 3 // 4)

    steps = use("computer_screenshot"), click_what_is_seen, use("computer_type", text="你好")
    results = harness.run(tmp_path, *steps)

    request, image = harness.model.requests[0], seen(harness.model)
    assert {tool["name"] for tool in request["tools"]} >= TOOLS
    assert "Look, act, look again" in json.dumps(request)
    assert [result.is_error for result in results] == [False] * 3
    assert f"The whole desktop, {image.width}x{image.height}." in results[0].text
    settles(target.text, "你好")
    _, _, x, y = target.buttons()[0]
    assert max(abs(x - 1440), abs(y - 810)) <= 1


def test_a_model_that_takes_no_images_is_refused(harness, tmp_path):
    blind = {"provider": "deepseek-official", "model": "deepseek-v4-pro"}
    harness.patches.append({"id": "agent-default-model", "config": blind})
    results = harness.run(
        tmp_path, use("computer_screenshot"), use("computer_key", keys="a", screenshot=True)
    )
    assert [result.is_error and "deepseek-v4-pro takes no images" in result.text for result in results] == [
        True
    ] * 2


async def test_the_tools_are_not_offered_until_they_are_enabled(configure, harness, tmp_path):
    configure(desktop_enabled=False)
    harness.run(tmp_path)
    assert "computer_" not in json.dumps(harness.model.requests[0])
    async with mcp.mcp_client() as client:
        assert not TOOLS & {tool.name for tool in (await client.list_tools()).tools}
    assert "switched off" in await refusal("screenshot")


async def test_over_mcp(display, target):
    async with mcp.mcp_client() as client:
        assert {tool.name for tool in (await client.list_tools()).tools} >= TOOLS
        shot = await mcp.call(client, "computer_screenshot")
        [image] = [block for block in shot.content if block.type == "image"]
        assert (image.mime_type, picture(image.data).size) == ("image/jpeg", (1280, 800))

        await mcp.call(client, "computer_click", x=611, y=403)
        typed = await mcp.call(client, "computer_type", text="你好", screenshot=True)
        assert [block.type for block in typed.content] == ["text", "image"]
        assert "nobody could be asked" in await mcp.refusal(client, "computer_launch", command="true")
        assert "outside the screenshot" in await mcp.refusal(client, "computer_click", x=1280, y=0)
        assert display.has_pair()

    settles(lambda: (target.buttons(), target.text()), (clicked(1, 611, 403), "你好"))
    settles(display.has_pair, False)


async def test_the_agent_cannot_answer_a_prompt_of_another_process(target, server):
    refusals = []

    async with mcp.mcp_client() as agent:

        async def person(context, params):
            refusals.append(await mcp.refusal(agent, "computer_key", keys="enter"))
            return await mcp.Person("decline")(context, params)

        for mode in mcp.MODES:
            async with mcp.mcp_client(person=person, mode=mode) as asking:
                await mcp.refusal(asking, "remote_exec", server="box", command="touch x")
            await mcp.call(agent, "computer_type", text="x")

    assert ["an approval is waiting" in refusal for refusal in refusals] == [True, True]
    settles(target.text, "xx")
