"""The KubeRay file, against what the operator reads of it."""

import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

CLUSTER = yaml.safe_load((Path(__file__).parents[2] / "deploy/kuberay.yaml").read_text())
OPERATOR = "github.com/ray-project/kuberay/ray-operator@v1.8.0"


def test_every_container_has_the_token_and_its_mode_in_env():
    for group in (CLUSTER["spec"]["headGroupSpec"], *CLUSTER["spec"]["workerGroupSpecs"]):
        (container,) = group["template"]["spec"]["containers"]
        variables = {own["name"]: own for own in container["env"]}
        assert variables["RAY_AUTH_MODE"]["value"] == "token"
        assert "secretKeyRef" in variables["RAY_AUTH_TOKEN"]["valueFrom"]


def strict(schema):
    """Kubernetes drops an unknown key, and JSON Schema would allow it."""
    if not isinstance(schema, dict):
        return schema
    closed = {"additionalProperties": False} if schema.get("type") == "object" else {}
    closed = closed if "properties" in schema else {}
    return closed | {key: strict(value) for key, value in schema.items()}


@pytest.mark.slow
def test_it_fits_the_operators_schema(tmp_path):
    if not shutil.which("go"):
        pytest.skip("needs Go, to fetch the operator")
    fetched = subprocess.check_output(["go", "mod", "download", "-json", OPERATOR], cwd=tmp_path)
    file = Path(json.loads(fetched)["Dir"], "config/crd/bases/ray.io_rayclusters.yaml")
    versions = yaml.safe_load(file.read_text())["spec"]["versions"]
    (version,) = (own for own in versions if f"ray.io/{own['name']}" == CLUSTER["apiVersion"])
    validator = jsonschema.Draft4Validator(strict(version["schema"]["openAPIV3Schema"]))
    validator.validate(CLUSTER)
    assert not validator.is_valid(CLUSTER | {"spec": CLUSTER["spec"] | {"workerGroups": []}})
