// What a document shows, as the probe describes it and the offscreen page draws it.

import type { Rect } from "./page/messages.js";

export type Styles = Record<string, string>;

/** A line of a text, by its place among that text's boxes, and where it is in the live viewport. */
export type Line = { index: number; box: Rect };

export interface DrawnText {
  text: string;
  /** The first and the last of its lines that are in view. */
  lines?: Line[];
}

export interface DrawnElement {
  tag: string;
  /** HTML, if none. */
  space?: "svg" | "math";
  attributes?: Record<string, string>;
  styles: Styles;
  /** A control's background and border. Setting them at all takes its native look away. */
  skin?: Styles;
  /** By pseudo-element, such as `::before`. */
  parts?: Record<string, Styles>;
  children: (DrawnElement | DrawnText)[];
  /** Where it is in the live viewport, if it is near the view. */
  box?: Rect;
  scroll?: [number, number];
  /** The address of the picture that it shows. */
  picture?: string;
  /** Which of the scene's frames it shows, and which part of that. */
  frame?: { index: number; visible: Rect };
}

export interface DrawnFont {
  family: string;
  url: string;
  descriptors: Record<string, string>;
  /** Where it is first used. */
  box: Rect;
}

export interface Drawing {
  width: number;
  height: number;
  density: number;
  /** The part of the viewport to draw. */
  area: Rect;
  root: DrawnElement;
  fonts: DrawnFont[];
  /** By address: a data URL, or nothing if the page could not load it either. Others are still to be fetched. */
  files: Record<string, string>;
}
