from fumehood_core.output import OutputFolder
from support.model import answer


def pipeline(lab, prompt, party):
    route = {"field": "sort", "to": {"bill": "bills", "deal": "deals"}}
    readers = {
        "sorter": {"kinds": ["text"], "prompt": f"Sort. {prompt}", "fields": {"sort": ["bill", "deal"]}},
        "bills": {"prompt": f"Bill. {prompt}", "fields": {"total": "number", "party": party}},
        "deals": {"prompt": f"Deal. {prompt}", "fields": {"term": "integer"}},
    }
    readers["sorter"]["route"] = route
    return lab.pipeline({"specialists": {name: {"type": "reader"} | each for name, each in readers.items()}})


def test_corrections_outlive_seed_refresh_and_a_new_prompt_and_steer_the_route(lab, review):
    lab.add({"bill.txt": "Umbrella asks 8.00", "deal.txt": "Umbrella, for 24 months"})
    lab.model.on("Sort.", answer({"sort": "bill"}))
    lab.model.on("Bill.", answer({"total": 1, "party": "Umbrella"}))
    lab.model.on("Deal.", answer({"term": 24}))
    lab.run("--pipeline", pipeline(lab, "", "string"))

    review("bill.txt", "--set", "total=8", "--accept")
    assert "sends this item another way" in review("deal.txt", "--set", "sort=deal", "--accept").stdout
    with OutputFolder(lab.output) as output:
        deal = output.record("deal.txt")
    assert (deal.status, deal.error.code, deal.correction.values) == ("review", "rerouted", {"sort": "deal"})

    assert lab.fumehood("seed", "--yes").returncode == 0
    lab.model.on("Bill.", answer({"total": 2, "party": "them"}))
    later = lab.run("--refresh", "--pipeline", pipeline(lab, "Take care.", ["us", "them"])).records
    assert (later["deal.txt"].status, later["deal.txt"].result) == ("ok", {"sort": "deal", "term": 24})
    assert later["bill.txt"].result == {"sort": "bill", "total": 8, "party": "them"}
    assert (later["bill.txt"].status, later["bill.txt"].error.code) == ("review", "correction_outdated")

    assert "bill.txt is now ok" in review("bill.txt", "--accept").stdout
    assert "deal.txt is now review" in review("deal.txt", "--undo").stdout
