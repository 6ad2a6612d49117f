// OpenCV.js, with all its matrices made beforehand. A call copies the picture in and the result out.
import { requireFrom } from '../peer-process.js';
import type { Package } from './workload.js';

interface Mat {
  readonly data32F: Float32Array;
}

type Filter = 'GaussianBlur' | 'sepFilter2D' | 'Sobel' | 'magnitude' | 'cornerHarris';

interface OpenCv extends Record<Filter, (...parameters: (object | number)[]) => void> {
  readonly CV_32F: number;
  readonly BORDER_REPLICATE: number;
  readonly Mat: new (rows: number, columns: number, type: number) => Mat;
  matFromArray(rows: number, columns: number, type: number, values: number[]): Mat;
}

export async function openCv(): Promise<Package> {
  const cv = await (requireFrom('opencv.js', '@techstark/opencv-js') as Promise<OpenCv>);
  const { CV_32F: f32, BORDER_REPLICATE: clamp } = cv;
  const smooth = (scale: number): Mat =>
    cv.matFromArray(3, 1, f32, [scale / 4, scale / 2, scale / 4]);
  // `cornerHarris` divides its gradients by 12, where harris.image divides by 8.
  const [plain, scaled] = [smooth(1), smooth(12 / 8)];
  const centre = { x: -1, y: -1 };
  return async ({ kind, inputs: [{ shape, data }] }) => {
    const [a, b, x, y] = Array.from({ length: 4 }, () => new cv.Mat(shape[0], shape[1], f32));
    const forms: Record<string, (() => void)[]> = {
      blur: [
        () => cv.GaussianBlur(a, b, { width: 3, height: 3 }, 0, 0, clamp),
        () => cv.sepFilter2D(a, b, f32, plain, plain, centre, 0, clamp),
      ],
      sobel: [
        () => {
          cv.Sobel(a, x, f32, 1, 0, 3, 1, 0, clamp);
          cv.Sobel(a, y, f32, 0, 1, 3, 1, 0, clamp);
          cv.magnitude(x, y, b);
        },
      ],
      harris: [
        () => {
          cv.sepFilter2D(a, x, f32, plain, scaled, centre, 0, clamp);
          cv.cornerHarris(x, b, 3, 3, 0.04, clamp);
        },
      ],
    };
    const output = new Float32Array(data.length);
    return forms[kind].map((filter) => async () => {
      a.data32F.set(data);
      filter();
      output.set(b.data32F);
      return output;
    });
  };
}
