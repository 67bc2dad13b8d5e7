"""Makes Label Studio's database, with two projects. Runs in Label Studio's environment."""

import django
from configure import configure  # type: ignore[import-not-found]
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.test import Client

SENTIMENT = """<View>
  <Text name="text" value="$text"/>
  <Choices name="sentiment" toName="text">
    <Choice value="Positive"/><Choice value="Negative"/><Choice value="Neutral"/>
  </Choices>
</View>"""
NAMES = """<View>
  <Labels name="label" toName="text"><Label value="Person"/><Label value="Place"/></Labels>
  <Text name="text" value="$text"/>
</View>"""
PROJECTS = {
    "Reviews": (SENTIMENT, ["The beans grew well.", "The gate sticks.", "It rained on Monday."]),
    "Names": (NAMES, ["Ada lives in London.", "Grace went to Boston."]),
}
POSITIVE = {
    "from_name": "sentiment",
    "to_name": "text",
    "type": "choices",
    "value": {"choices": ["Positive"]},
}


def prepare() -> None:
    django.setup()
    call_command("migrate", verbosity=0)
    admin, annotator = (
        get_user_model().objects.create_user(email=f"{name}@example.com")
        for name in ("admin", "annotator")
    )
    organization = apps.get_model("organizations.Organization").create_organization(
        created_by=admin, title="Team notes", legacy_api_tokens_enabled=True
    )
    organization.add_user(annotator)
    get_user_model().objects.update(active_organization=organization)
    client = Client(headers={"Authorization": f"Token {admin.auth_token.key}"})

    def post(path: str, body: object) -> dict[str, object]:
        response = client.post(path, body, content_type="application/json")
        if response.status_code != 201:
            raise SystemExit(f"POST {path} failed: {response.content.decode()}")
        return dict(response.json())

    for title, (config, texts) in PROJECTS.items():
        project = post("/api/projects/", {"title": title, "label_config": config})
        post(f"/api/projects/{project['id']}/import", [{"text": text} for text in texts])
    post("/api/tasks/1/annotations/", {"result": [POSITIVE]})


if __name__ == "__main__":
    configure()
    prepare()
