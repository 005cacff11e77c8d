"""An API whose OpenAPI 3.1 file, and whose reading of each request, are FastAPI's own."""

import hashlib
from typing import Annotated

from fastapi import Cookie, Depends, FastAPI, Form, Header, HTTPException, Query, UploadFile
from fastapi.security import APIKeyHeader
from pydantic import BaseModel

KEY = "k3y-0f-th3-sh0p-4711"


def authorized(key: Annotated[str, Depends(APIKeyHeader(name="X-Key"))]):
    if key != KEY:
        raise HTTPException(401)


app = FastAPI(title="Shop", dependencies=[Depends(authorized)])


class Category(BaseModel):
    name: str
    note: str | None = None
    children: list["Category"] = []


@app.post("/categories", operation_id="add_category")
def add_category(category: Category) -> Category:
    return category


@app.get("/items/{item}", operation_id="get_item")
def get_item(
    item: str,
    tags: Annotated[list[str] | None, Query()] = None,
    x_trace: Annotated[str | None, Header()] = None,
    basket: Annotated[str | None, Cookie()] = None,
):
    return {"item": item, "tags": tags, "trace": x_trace, "basket": basket, "key": KEY}


@app.get("/items/{item}/cost", operation_id="get_cost")
def get_cost(item: str):
    return {"cost": 1}


@app.post("/orders", operation_id="order")
def order(item: Annotated[str, Form()], sizes: Annotated[list[int], Form()]):
    return {"item": item, "sizes": sizes}


@app.post("/photos", operation_id="add_photos")
def add_photos(photos: list[UploadFile], caption: Annotated[str, Form()]):
    return {"caption": caption, **{p.filename: hashlib.sha256(p.file.read()).hexdigest() for p in photos}}
