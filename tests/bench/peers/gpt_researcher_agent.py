"""gpt-researcher as a library. Argument: the question. Its servers are named by variables."""

import asyncio
import sys

from gpt_researcher import GPTResearcher


async def main(question):
    researcher = GPTResearcher(question)
    await researcher.conduct_research()
    print(await researcher.write_report())


asyncio.run(main(sys.argv[1]))
