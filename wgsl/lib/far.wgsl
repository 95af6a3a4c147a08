// Stands for infinity along a ray, which a shader compiler may assume never occurs.
const FAR = 1e30;
