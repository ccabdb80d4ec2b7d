"""A dashboard with Streamlit's own widgets. Each run writes what Python holds to state.json."""

import json
import os
import time

import pandas as pd
import streamlit as st

VARIETIES = ["Kale", "Leek", "Chard", "Okra", "Beet"]
REPLY = "Sow thinly in March, thin to a hand's width in May, and water well until the first frost."

st.title("Seed orders")
state = {
    "packets": st.slider("Packets", 0, 200, 20, step=5),
    "price": st.slider("Price", 0.0, 10.0, (2.0, 8.0), step=0.25),
    "size": st.select_slider("Size", ["Small", "Medium", "Large", "Huge"]),
    "varieties": st.multiselect("Varieties", VARIETIES),
    "bed": st.selectbox("Bed", [f"Bed {number}" for number in range(1, 301)]),
}
stock = pd.DataFrame({"Variety": VARIETIES, "Stock": [state["packets"] + 7 * row for row in range(5)]})
state["rows"] = st.dataframe(stock, hide_index=True, on_select="rerun", selection_mode="single-row").selection.rows


def words():
    time.sleep(1)
    for word in REPLY.split():
        yield word + " "
        time.sleep(0.25)


if question := st.chat_input("Ask the gardener"):
    st.chat_message("user").write(question)
    state["question"] = question
    state["reply"] = st.chat_message("assistant").write_stream(words()).strip()

with open("state.tmp", "w") as file:
    json.dump(state, file)
os.replace("state.tmp", "state.json")
