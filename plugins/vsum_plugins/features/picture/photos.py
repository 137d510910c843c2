"""Training the aesthetics model on a folder of rated photographs."""

import csv
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import vsum
from vsum_plugins.features.picture import aesthetics
from vsum_plugins.learning.shipped import Model


def train_on_photos(folder: Path) -> Model:
    try:
        with (folder / "ratings.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        with zipfile.ZipFile(folder / "images.zip") as archive:
            photos = [np.asarray(Image.open(archive.open(r["file"])).convert("RGB")) for r in rows]
        ratings, themes = np.array([r["beauty"] for r in rows], float), [r["theme"] for r in rows]
    except (KeyError, OSError, ValueError, zipfile.BadZipFile) as error:
        needs = "needs images.zip, and ratings.csv with the columns file, beauty and theme"
        raise vsum.VsumError(f"{folder}: {needs} ({error})") from error
    if len(set(themes)) < aesthetics.FOLDS:
        raise vsum.VsumError(f"{folder}: needs photographs of {aesthetics.FOLDS} themes or more")
    return aesthetics.train(photos, ratings, themes)
