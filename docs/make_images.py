"""Make the manual's images. Needs Chromium and a Chinese font: python docs/make_images.py"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import whytree

IMAGES = Path(__file__).parent / "images"
EXAMPLES = Path(__file__).parent.parent / "examples"


def split(name: str) -> tuple:
    table = whytree.read_table(EXAMPLES / name).drop(columns="application_id", errors="ignore")
    return table.iloc[:, :-1], table.iloc[:, -1]


def photograph(address: str, image: Path, height: int, *clicks: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": height})
        page.goto(address)
        for selector in clicks:
            page.click(selector)
            page.wait_for_selector("#results[aria-busy=false]")
        page.screenshot(path=image)


if __name__ == "__main__":
    X, y = split("credit_synthetic.csv")
    tree = whytree.DecisionTreeClassifier(max_depth=3).fit(X, y)
    model = whytree.decide(tree, positive="bad", cost=2)
    whytree.draw(model, IMAGES / "tree.png")
    whytree.fit(
        EXAMPLES / "trial.csv",
        event="died",
        ignore="nausea",
        ordered="stage",
        algorithm="conditional",
        horizons=[12, 24, 36],
        test_size=0,
    ).draw(
        IMAGES / "survival.png",
        width_mm=174,
        dpi=160,
        black_and_white=True,
        title="Overall survival",
    )
    with tempfile.TemporaryDirectory() as folder:
        review = Path(folder) / "review.html"
        whytree.report(model, X, y, review, *split("credit_synthetic_new.csv"))
        photograph(review.as_uri(), IMAGES / "report.png", 1250)

        saved = Path(folder) / "model.json"
        credit = EXAMPLES / "credit_synthetic.csv"
        fit = ["whytree", "fit", credit, "--max-depth", "3", "--cost", "2", "--save", saved]
        subprocess.run(fit, check=True, capture_output=True)
        command = ["whytree", "edit", saved, credit, "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            address = server.stdout.readline().split()[4]
            clicks = (
                "#rounding button",
                ".card[data-node='12']",
                "#collapse",
                ".card[data-node='2']",
            )
            photograph(address, IMAGES / "workbench.png", 720, *clicks)
            server.terminate()

    loan = whytree.ID3Classifier(categorical_features="all").fit(*split("loan_train.csv"))
    labels = json.loads((EXAMPLES / "loan_labels.json").read_text(encoding="utf-8"))
    whytree.draw(whytree.with_labels(loan, labels), IMAGES / "loan.png", lang="zh")
