/** All but `charts`, which is heavy and so is imported by name. */
export * from "./button";
export * from "./checked";
export * from "./dialog";
export * from "./fields";
export * from "./filters";
export * from "./form";
export * from "./layout";
export * from "./list";
export * from "./menu";
export * from "./slot";
export * from "./states";
export * from "./table";
export * from "./toast";
export * from "./values";
